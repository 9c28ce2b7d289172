"""Spiking neurons and spike-driven layers."""
