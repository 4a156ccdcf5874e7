"""Step text as HTML. Everything from a trace is escaped, never sanitised, and no word is left out."""
