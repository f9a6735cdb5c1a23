version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
  # Tuning a node's default setting breaks no program.
  except: [FIELD_SAME_DEFAULT]
