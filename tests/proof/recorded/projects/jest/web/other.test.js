describe('total', () => {
  describe('when empty', () => {
    it('is zero', () => {
      expect(1).toBe(0)
    })
  })
})
