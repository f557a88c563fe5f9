"""Should a result be believed?"""
