from ansible_collections.aifabric.telemetry.plugins.module_utils.errors import root_cause


def test_a_librarys_try_of_an_older_signature_is_not_the_cause():
    """urllib3 1 reads every reply in the handler of such a TypeError."""
    dropped = ConnectionResetError(104, "Connection reset by peer")
    dropped.__context__ = TypeError("getresponse() got an unexpected keyword argument 'buffering'")

    assert root_cause(OSError("Connection aborted.", dropped)) == "Connection reset by peer"
