from marlwire_services.launcher import tune_this_process

tune_this_process()
