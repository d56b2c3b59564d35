"""Pictures of graphs, and plots of how a search or a fit went."""
