const assert = require('node:assert')
const { describe, it } = globalThis.describe ? globalThis : require('node:test')

it('adds tax', () => {})
it('never adds tax', () => {
  assert.strictEqual(5, 6)
})
it('handles nulls (legacy)', () => {})
it.skip('sails at night', () => {})

describe('total', () => {
  it('rounds once, at the end', () => {})
  describe('when empty', () => {
    it('is zero', () => {})
  })
})

describe('refund', () => {
  it('rounds once, at the end', () => {
    assert.strictEqual(0.1 + 0.2, 0.3)
  })
})
