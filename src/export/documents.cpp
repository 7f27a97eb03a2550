#include "export/documents.h"
