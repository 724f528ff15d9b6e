"""Parts, neuron circuits and their sizing: a Network in, a Board out."""
