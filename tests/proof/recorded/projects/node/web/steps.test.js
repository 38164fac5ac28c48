const { test } = require('node:test')

test('boards', async (t) => {
  await t.test('by foot', () => {})
  await t.test('by car', () => {
    throw new Error('the ramp is up')
  })
})
test('docks', { todo: true }, () => {
  throw new Error('there is no pier yet')
})
