"""Citation styles of the Citation Style Language project, under CC BY-SA 3.0. Each file names its authors."""
