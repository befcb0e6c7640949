# The README's test command.

stage make test
