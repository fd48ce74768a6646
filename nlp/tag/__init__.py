"""A label for each token: hidden Markov models and a structured perceptron."""
