"""The ways in: command line, HTTP, OpenAI, Wyoming and gRPC. Each parses, calls the Synthesizer and formats."""
