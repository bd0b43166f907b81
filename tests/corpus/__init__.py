"""./dev corpus: tries zprof on programs that others wrote, and checks it against other tools."""
