# Copy this file to .github/workflows/ and check-design to ci/, and name your design below.
# Set the repository's variables VOUCH_URL and VOUCH_SHA256 to those of a Vouch release archive.
name: Vouch

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5

      - name: Install Vouch and Yosys
        env:
          URL: ${{ vars.VOUCH_URL }}
          SHA256: ${{ vars.VOUCH_SHA256 }}
        working-directory: ${{ runner.temp }}
        run: |
          curl --fail --silent --show-error --location --output vouch.tar.gz "$URL"
          echo "$SHA256  vouch.tar.gz" | sha256sum --check
          mkdir vouch
          tar -xf vouch.tar.gz -C vouch --strip-components 1
          echo "$PWD/vouch/bin" >>"$GITHUB_PATH"
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends yosys

      - name: Check the design and audit the evidence
        # Without --deny-warnings, a design would pass whose assumptions conflict, or that asserts nothing.
        run: sh ci/check-design evidence rtl/fifo.sv --top fifo --timeout 600 --deny-warnings

      - name: Publish the JUnit reports
        if: ${{ !cancelled() }}
        uses: mikepenz/action-junit-report@v6
        with:
          report_paths: evidence/*.xml
          annotate_only: true # or it would need permission to write checks
          detailed_summary: true

      - name: Keep the reports, the evidence and the waveforms
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: evidence
          path: evidence
