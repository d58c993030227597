"""The rules of the contract, as calls that any service can be put through."""
