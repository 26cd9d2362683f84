# Left out:
# - easily-swappable-parameters, which any function of a width and a height trips;
# - cert-err33-c, which wants the result of every fprintf used;
# - cert-dcl37-c and cert-dcl51-cpp, which are bugprone-reserved-identifier again;
# - the Annex K check, which asks for memcpy_s and its kin, absent from most C libraries.
Checks: >
  -*,
  bugprone-*, cert-*, clang-analyzer-*, clang-diagnostic-*, performance-*, portability-*,
  -bugprone-easily-swappable-parameters,
  -cert-err33-c, -cert-dcl37-c, -cert-dcl51-cpp,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling
WarningsAsErrors: "*"
HeaderFilterRegex: runtime/
CheckOptions:
  - key: bugprone-reserved-identifier.AllowedIdentifiers
    value: _POSIX_C_SOURCE;_FILE_OFFSET_BITS
