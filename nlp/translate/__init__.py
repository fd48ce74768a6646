"""Word translation: a linear map from one set of vectors to another."""
