from spikingmot.cli import main

main()
