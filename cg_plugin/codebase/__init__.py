"""Facts about a project's own source code: what each file is for, and what it defines. Nothing here knows a record."""
