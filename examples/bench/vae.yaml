# yaml-language-server: $schema=../../schemas/bench-plan.schema.json
# The VAE decoder's throughput over batch sizes. Run it from the repository's root.
configurations:
  - name: plain-c
    command: [build/examples/vae-cpu]
  # With an NVIDIA GPU:
  # - name: cudnn
  #   command: [build/examples/vae-cudnn]
reads_batch_size: true
batch_sizes: [1, 8, 25]
iterations: 40
# To gate a CI job:
# budgets: [throughput > 1000]
