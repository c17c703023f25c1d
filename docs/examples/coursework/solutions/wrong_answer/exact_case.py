def count(word, path):
    return open(path).read().split().count(word)
