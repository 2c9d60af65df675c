name: cudalint
description: Find missing waits, stream races and lost copy overlap in CUDA host code
branding:
  icon: activity
  color: green

inputs:
  paths:
    description: Files and folders to report on, one on each line
    default: .
  args:
    description: Further arguments for cudalint, one on each line
    default: ""
  fail-on:
    description: "The lowest level that fails the job: error, warning, note or never"
    default: error
  format:
    description: "How findings appear in the job's log: text, or github for annotations"
    default: text
  upload:
    description: Whether to upload the findings to code scanning, which needs the permission security-events write
    default: "true"
  sarif-file:
    description: Where to write the SARIF report
    default: cudalint.sarif
  category:
    description: The code scanning category, which tells several runs on one commit apart
    default: cudalint

runs:
  using: composite
  steps:
    - name: Download cudalint
      id: download
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-install"

    - uses: actions/setup-go@v6
      if: steps.download.outputs.installed != 'true'
      with:
        go-version: "1.26"
        cache: false

    - name: Build cudalint
      if: steps.download.outputs.installed != 'true'
      shell: bash
      run: CGO_ENABLED=1 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/cudalint/" ./cmd/cudalint

    # Findings do not fail this step. A fault does, since a partial upload would close real alerts.
    - name: Write SARIF
      id: sarif
      shell: bash
      env:
        CUDALINT_PATHS: ${{ inputs.paths }}
        CUDALINT_ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-lint" --format sarif --output "$SARIF_FILE" --fail-on never

    - name: Upload SARIF
      if: inputs.upload == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Show findings
      if: ${{ !cancelled() && steps.sarif.outcome != 'skipped' }}
      shell: bash
      env:
        CUDALINT_PATHS: ${{ inputs.paths }}
        CUDALINT_ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-lint" --format "$FORMAT" --fail-on "$FAIL_ON"
