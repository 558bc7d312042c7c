from narrspark.cli.main import main

raise SystemExit(main())
