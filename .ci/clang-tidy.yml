# Left out:
# - easily-swappable-parameters, which any function of a width and a height trips;
# - no-int-to-ptr, since a relative pointer leads out of the object that holds it;
# - cert-err33-c, which wants the result of every fprintf used;
# - cert-dcl37-c and cert-dcl51-cpp, which are bugprone-reserved-identifier again;
# - the Annex K check, which asks for memcpy_s and its kin, absent from most C libraries.
Checks: >
  -*,
  bugprone-*, cert-*, clang-analyzer-*, clang-diagnostic-*, performance-*, portability-*,
  -bugprone-easily-swappable-parameters,
  -performance-no-int-to-ptr,
  -cert-err33-c, -cert-dcl37-c, -cert-dcl51-cpp,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling
WarningsAsErrors: "*"
HeaderFilterRegex: runtime/
CheckOptions:
  - key: bugprone-reserved-identifier.AllowedIdentifiers
    value: _POSIX_C_SOURCE;_FILE_OFFSET_BITS
