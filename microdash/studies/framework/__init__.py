"""What every study is made of: a spec, chunks of work, and a result."""
