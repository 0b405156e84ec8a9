"""What the sessions cost: by day, project, agent or model."""
