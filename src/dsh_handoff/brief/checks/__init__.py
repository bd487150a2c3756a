"""What the tests, builds and linters of a session came to.

`shell` reads a line into steps, and `invocation` tells which steps are checks, by the table in `runners`.
`verdict` judges each from its exit code, where that is its own, and from what `output` reads in the text
that `filters` let through. `standing` keeps the verdicts that still hold, by their `scope`; `edits` outdates
them, `stale` drops those of no more use, and `claims` holds a narrative against them.

Whatever the log cannot tell is "unknown".
"""
