"""The marlwire client."""
