# The runtime wheel leaves this row's package to a separate download.
- id: office-to-pdf
  disabled: true
