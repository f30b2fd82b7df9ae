name: yamlkeep
description: Check that YAML is formatted or valid, with annotations, or show what a change does to each cluster

inputs:
  command:
    description: fmt, sort, render, validate or diff
    default: fmt
  paths:
    description: Files or folders, one to a line
    default: .
  args:
    description: More flags, such as --style prettier; for diff, the revision too
    default: ""

runs:
  using: composite
  steps:
    # A version with no release is built from the action's own source, once.
    - id: source
      shell: bash
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -z "$REF" ] || python3 .github/released.py "$REPOSITORY" "$REF" "$RUNNER_TEMP/yamlkeep/bin"
        [ ! -d "$RUNNER_TEMP/yamlkeep/bin" ] || exit 0
        sum=$(find Cargo.lock Cargo.toml src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
    - id: cache
      if: steps.source.outputs.sum
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/yamlkeep
        key: yamlkeep-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.sum }}
    - if: steps.source.outputs.sum && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/yamlkeep" \
          --target-dir "$RUNNER_TEMP/yamlkeep-build"
    # Saved now, because a check that fails would skip a save at the end of the job.
    - if: steps.source.outputs.sum && steps.cache.outputs.cache-hit != 'true'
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
        program=$RUNNER_TEMP/yamlkeep/bin/yamlkeep
        set -f
        if [ "$COMMAND" = diff ]; then
          # shellcheck disable=SC2086
          exec "$program" diff --output-format markdown $ARGS >> "$GITHUB_STEP_SUMMARY"
        fi
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        [ "$COMMAND" != render ] || [[ " $ARGS " == *" --outermost "* || " $ARGS " == *" --all "* ]] || ARGS="--all $ARGS"
        [ "$COMMAND" = validate ] || ARGS="--check $ARGS"
        # shellcheck disable=SC2086
        "$program" "$COMMAND" --output-format github $ARGS -- "${paths[@]}"
