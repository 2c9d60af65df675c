# Errors stop the commit. Warnings do not, and verbose keeps them in sight.
# Files are chosen by extension, since pre-commit has no type for some sources, such as .hip.
- id: cudalint
  name: cudalint
  description: Find stream and copy bugs in CUDA host code. Built from source, which needs a C compiler.
  language: golang
  entry: cudalint --fail-on error
  args: [--]
  files: '(?i)\.(cu|cuh|hu|hip|c|cc|cp|cpp|cxx|c\+\+|cppm|ixx|h|hh|hp|hpp|hxx|h\+\+|inc|inl|ipp|tcc|tpp|txx)$'
  require_serial: true
  verbose: true

- id: cudalint-system
  name: cudalint
  description: Find stream and copy bugs in CUDA host code, with the cudalint on PATH.
  language: system
  entry: cudalint --fail-on error
  args: [--]
  files: '(?i)\.(cu|cuh|hu|hip|c|cc|cp|cpp|cxx|c\+\+|cppm|ixx|h|hh|hp|hpp|hxx|h\+\+|inc|inl|ipp|tcc|tpp|txx)$'
  require_serial: true
  verbose: true
