"""Limits on the time and memory that an input may use. Each is far above real use. docs/limits.md lists them."""

FILE_BYTES = 512 * 2**20
ATTACHMENT_BYTES = 50 * 2**20
REPLY_BYTES = 16 * 2**20
NESTING = 100
ALIAS_EXPANSION = 5_000_000
TEMPLATE_STEPS = 2_000_000
RENDERED_CHARACTERS = 32_000_000
REGEX_REPEATS = 1_000_000
REGEX_SECONDS = 2.0
RETRY_AFTER_SECONDS = 120.0
