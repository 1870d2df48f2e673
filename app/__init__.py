"""The ways in: command line, HTTP, OpenAI, Wyoming and gRPC. Each is thin on the Synthesizer."""
