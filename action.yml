name: yamlkeep
description: Check that YAML is formatted or valid, or that kpt packages are rendered, with annotations

inputs:
  command:
    description: fmt, sort, render or validate
    default: fmt
  paths:
    description: Files or folders, one to a line
    default: .
  args:
    description: More flags, such as --style prettier
    default: ""

runs:
  using: composite
  steps:
    # The program is built from the action's own source, once for each version.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Cargo.lock Cargo.toml src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/yamlkeep
        key: yamlkeep-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.sum }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/yamlkeep" \
          --target-dir "$RUNNER_TEMP/yamlkeep-build"
    # Saved now, because a check that fails would skip a save at the end of the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/yamlkeep
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        [ "$COMMAND" != render ] || [[ " $ARGS " == *" --outermost "* || " $ARGS " == *" --all "* ]] || ARGS="--all $ARGS"
        [ "$COMMAND" = validate ] || ARGS="--check $ARGS"
        set -f
        # shellcheck disable=SC2086
        "$RUNNER_TEMP/yamlkeep/bin/yamlkeep" "$COMMAND" --output-format github $ARGS -- "${paths[@]}"
