"""The whole answer in six questions. It computes nothing itself, and rests on the results of four studies."""
