# The GitHub App manifest. docs/setup.md gives the reason for each permission.
name: Kotharo
description: Holds merges, force-pushes, deletions and deployments until a human says yes.
public: false

default_permissions:
  actions: read
  administration: write
  checks: write
  contents: write
  deployments: write
  issues: write
  members: read
  merge_queues: read
  metadata: read
  pull_requests: write
  statuses: write
  workflows: write

default_events:
  - check_run
  - check_suite
  - deployment
  - deployment_protection_rule
  - deployment_status
  - issue_comment
  - issues
  - member
  - membership
  - merge_group
  - organization
  - pull_request
  - pull_request_review
  - push
  - repository
  - repository_ruleset
  - team
  - workflow_run
