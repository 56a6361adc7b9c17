# Copy this to .github/workflows/register.yml. It expects this folder to be evidence/ in the repository,
# and tercet to be a dependency in its package.json.
name: Register
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci --omit=optional
      - run: sh evidence/check.sh
      - name: Show the findings on the pull request
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: register.sarif
      - name: Say what moved
        run: |
          git show HEAD^:evidence/register.json >before.json || exit 0
          npx --no tercet register diff before.json evidence/register.json --format markdown >>"$GITHUB_STEP_SUMMARY"
