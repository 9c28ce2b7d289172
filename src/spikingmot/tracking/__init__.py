"""The tracking loop, its associations and life cycle, and the streaming tracker."""
