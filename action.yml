name: plan-sanitize
description: Install plan-sanitize, and check Terraform or OpenTofu plans against Rego and HCL policies
branding:
  icon: shield
  color: purple

inputs:
  plan:
    description: Plans in JSON form or policy inputs, one path or pattern a line. With none, the action only installs.
    default: ""
  policy:
    description: Policy files or folders, one a line
    default: policies
  format:
    description: The format of the report in the log
    default: github
  args:
    description: Further arguments of `check`, one a line, like `--output=sarif=policy.sarif`
    default: ""

outputs:
  exit-code:
    description: 0 allowed, 1 denied, 2 not evaluated, 3 needs review. Any but 0 fails the step.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install plan-sanitize
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.ci/action" install
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - name: Check the plans
      id: check
      if: inputs.plan != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.ci/action" check
      env:
        PLAN: ${{ inputs.plan }}
        POLICY: ${{ inputs.policy }}
        FORMAT: ${{ inputs.format }}
        ARGS: ${{ inputs.args }}
