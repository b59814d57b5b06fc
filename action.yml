name: assay
description: Builds the smart-contract fuzzer assay, and runs it on your project. It needs a runner with Ubuntu or Debian.

inputs:
  target:
    description: A project's folder, a source file or an artifact.
    default: .
  arguments:
    description: More flags for `assay fuzz`, such as `--time 300`. Quotes keep a value together, and nothing is expanded.
    default: ""
  out:
    description: The folder for reports, findings and the corpus.
    default: .assay

outputs:
  status:
    description: assay's exit status. The action fails unless it is 0.
    value: ${{ steps.fuzz.outputs.status }}
  sarif:
    description: The path of this run's SARIF file. It is empty if the run wrote none.
    value: ${{ steps.fuzz.outputs.sarif }}

runs:
  using: composite
  steps:
    # hashFiles() cannot see an action's own files.
    - id: key
      name: Name this build of assay
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find /etc/os-release CMakeLists.txt cmake scripts src -xtype f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=package-of-assay-$(uname -m)-${digest%% *}" >>"$GITHUB_OUTPUT"

    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assay/package/*.deb
        key: ${{ steps.key.outputs.key }}

    - id: build
      name: Build assay
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: ASSAY_BUILD=$RUNNER_TEMP/assay "$GITHUB_ACTION_PATH/scripts/package"

    # Now, since a job that a finding fails would save nothing at its end.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assay/package/*.deb
        key: ${{ steps.key.outputs.key }}

    - id: install
      name: Install assay
      shell: bash
      run: |
        apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet)
        ((EUID == 0)) || apt=(sudo "${apt[@]}")
        "${apt[@]}" update
        "${apt[@]}" install --yes --reinstall --no-install-recommends "$RUNNER_TEMP"/assay/package/*.deb

    - id: fuzz
      name: Run assay
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        refuse() {
          echo "error: $1" >&2
          echo status=2 >>"$GITHUB_OUTPUT"
          exit 2
        }
        [[ $INPUT_OUT && $INPUT_OUT != *$'\n'* ]] || refuse "the input 'out' must name a folder, on one line"
        words=$(xargs -r printf '%s\n' <<<"$INPUT_ARGUMENTS") || refuse "the input 'arguments' has a quote that is not closed"
        mapfile -t flags < <(printf %s "$words")

        sarif=$INPUT_OUT/report.sarif status=0
        rm -f -- "$sarif"
        assay fuzz "$INPUT_TARGET" "${flags[@]}" --out "$INPUT_OUT" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        [[ ! -f $sarif ]] || echo "sarif=$sarif" >>"$GITHUB_OUTPUT"
        exit "$status"
