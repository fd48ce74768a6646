"""The classify job: what each stage does for labelled documents."""
