def count(word, path):
    return open(path).read().lower().split().count(word)
