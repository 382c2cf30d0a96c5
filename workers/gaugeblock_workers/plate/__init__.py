"""The plate scorer: `measure` needs the kernel, `rules` is a pure function of its facts."""
