from ntp_tf.cli.main import main

main()
