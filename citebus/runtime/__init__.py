"""What any process needs: files, ports, tasks, times and the terminal."""
