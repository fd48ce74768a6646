# `prefect deploy --all` in this folder creates these; docs/retraining.md has the steps.
# Each names an experiment file, which is read afresh by every run.
name: baseliner

definitions:
  deployment: &deployment
    work_pool:
      name: baseliner
  nightly: &nightly
    <<: *deployment
    entrypoint: baseliner.flows.retrain:retrain
    # Of the runs that are due together, after downtime or beside a slow one, one runs.
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW

deployments:
  - name: experiment
    <<: *deployment
    entrypoint: baseliner.flows.experiment:experiment
    parameters:
      settings:
        input: [examples/classify.toml]

  - name: nightly-classifier
    <<: *nightly
    parameters:
      settings:
        input: [examples/classify.toml]
    schedules:
      - cron: "0 1 * * *"

  - name: nightly-tagger
    <<: *nightly
    parameters:
      settings:
        input: [examples/tag.toml]
    schedules:
      - cron: "0 2 * * *"

  - name: nightly-language-model
    <<: *nightly
    parameters:
      settings:
        input: [examples/lm.toml]
    schedules:
      - cron: "0 3 * * *"

  - name: nightly-embeddings
    <<: *nightly
    parameters:
      settings:
        input: [examples/embed.toml]
    schedules:
      - cron: "0 4 * * *"
