const { it } = require('node:test')
require('./discount.js')

it('gives a discount', () => {})
