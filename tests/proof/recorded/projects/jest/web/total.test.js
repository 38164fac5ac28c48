test('adds tax', () => {})
test('never adds tax', () => {
  expect(5).toBe(6)
})
test('handles nulls (legacy)', () => {})
test('handles nulls', () => {
  throw new Error('null is not a fare')
})
test('costs $5 [a+b]? "yes" & `no`; a > b', () => {})
test.skip('sails at night', () => {})

describe('total', () => {
  it('rounds once, at the end', () => {})
  it.each([1, 2])('adds %i items', (count) => {
    expect(count).toBe(1)
  })
  describe('when empty', () => {
    it('is zero', () => {})
  })
})

describe('refund', () => {
  it('rounds once, at the end', () => {
    expect(0.1 + 0.2).toBe(0.3)
  })
})

describe.each(['adult', 'child'])('%s ticket', (rider) => {
  it('has a price', () => {})
})

for (const deck of ['upper', 'lower']) {
  test(`seats the ${deck} deck`, () => {})
}
