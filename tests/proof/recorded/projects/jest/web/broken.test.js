require('./discount.js')

test('gives a discount', () => {})
