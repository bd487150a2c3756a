name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install pnpm, the JavaScript checkers and the other agents
        working-directory: .ci
        run: |
          npm install --no-package-lock --no-audit --no-fund
          node -p "path.resolve('node_modules/.bin')" >> "$GITHUB_PATH"
      - name: Put the runner's Chrome on PATH
        if: runner.os != 'Linux'
        run: |
          echo '/Applications/Google Chrome.app/Contents/MacOS' >> "$GITHUB_PATH"
          printf '%s\n' 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"
      - run: python run.py lint
        if: runner.os == 'Linux'
      - run: .venv/bin/python scripts/wheels.py
        if: runner.os == 'Linux' && matrix.python == '3.11'
      - run: python run.py test
