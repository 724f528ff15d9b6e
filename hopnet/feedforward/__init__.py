"""Back-propagation and the other digital learners."""
