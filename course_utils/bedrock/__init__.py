"""An action group's Lambda handler, and a local emulator of Bedrock Agents that boto3 can call."""
