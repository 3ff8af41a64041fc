"""`course new`: writes a standalone project that serves one scenario's agent over HTTP."""
