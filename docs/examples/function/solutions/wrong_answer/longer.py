class LongWords:
    def atLeast(self, words, length):
        return [word for word in words if len(word) > length]
